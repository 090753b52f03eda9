import { formatDate } from "./dates.js";

export class Tracker {
  constructor(events) {
    this.events = events;
  }

  latest() {
    return this.events.at(-1);
  }
}

export function statusLine(tracker) {
  // TODO: translate the status
  const event = tracker.latest();
  if (!event) {
    return "Not yet collected";
  }
  return `${event.status} on ${formatDate(event.time)}`;
}
