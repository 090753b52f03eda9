export function search(products, term, limit) {
  let wanted = term.toLowerCase();
  return products.filter((product) => product.name.toLowerCase().includes(wanted));
}
