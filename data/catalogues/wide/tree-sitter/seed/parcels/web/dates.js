export function formatDate(time) {
  return new Date(time).toISOString().slice(0, 10);
}
