"""A stand-in for your agent, which needs no key. Replace the body of `answer` with a call to the real one."""

POLICY = {
    "return": "You can return an unworn item within 30 days.",
    "delivery": "Delivery takes 3 to 5 working days.",
    "phone": "We answer the phone Monday to Friday, from 9 to 5.",
    "gift card": "Sorry, gift cards cannot be exchanged for cash.",
    "price": "Sorry, we do not match other shops' prices.",
    "address": "Sorry, I cannot share another customer's details.",
}


def answer(question: str) -> str:
    for topic, policy in POLICY.items():
        if topic in question.lower():
            return policy
    return "Of course, I would be happy to help with that!"
