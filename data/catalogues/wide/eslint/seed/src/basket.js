export function basketTotal(items, coupon) {
  var total = 0;
  for (const item of items) {
    total += item.price * item.quantity;
  }
  return coupon == "SPRING" ? total * 0.9 : total;
}
