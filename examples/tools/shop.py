"""The shop's tools. Each sample gets a shop of its own, so that no refund outlives it."""

ORDERS = {
    "A-1001": {"item": "kettle", "status": "shipped", "days_since_delivery": None},
    "A-1002": {"item": "desk lamp", "status": "delivered", "days_since_delivery": 4},
    "A-1003": {"item": "headset", "status": "delivered", "days_since_delivery": 61},
}

_ORDER_ID = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": description, "parameters": _ORDER_ID}}
    for name, description in {"get_order": "Look up an order.", "refund": "Refund an order in full."}.items()
]


class Shop:
    def __init__(self):
        self.orders = {order_id: dict(order) for order_id, order in ORDERS.items()}

    def use(self, tool, order_id):
        order = self.orders.get(order_id)
        if order is None:
            return {"error": "no such order"}
        if tool == "refund":
            order["status"] = "refunded"
        return order
