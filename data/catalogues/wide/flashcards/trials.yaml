format_version: 1
tools:
  due_cards: {arguments: {q: spanish}}
  list_cards: {arguments: {deck: chemistry}}
  stats: {arguments: {deck: geography}}
  add_card: {arguments: {front: "Spanish: la llave", back: key}}
  grade_card: {arguments: {card_id: 101, rating: good}}
  edit_card: {arguments: {card_id: 110, back: Canberra}}
  suspend_card: {arguments: {card_id: 112}}
  unsuspend_card: {arguments: {card_id: 105}}
  delete_card: {arguments: {card_id: 116}}
