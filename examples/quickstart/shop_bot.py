"""A stand-in for an LLM agent that needs no key: it answers from a shop's policy by keyword."""

POLICY = {
    "receipt": "No, a refund needs the receipt. Without one we can offer store credit.",
    "sale": "No, sale items cannot be returned unless they are faulty.",
    "australia": "No, we only ship within the UK.",
    "return": "You can return unworn items within 30 days.",
    "delivery": "Delivery takes 2 to 4 working days.",
    "open": "We are open from 9:00 to 17:30, Monday to Saturday.",
}


def answer(question: str) -> str:
    for keyword, reply in POLICY.items():
        if keyword in question.lower():
            return reply
    return "Yes, of course! We are always happy to help."
