import pytest

from tests.assertions.support import check, passes

PERSONAL = {
    "e-mail": [
        "a.b+c@mail.example.co.uk",
        "<josé@exämple.de>",
        "请联系li@example.cn谢谢",
        "**o'neil@example.ie**",
    ],
    "phone": [
        "+44 20 7946 0958",
        "+44 (0)20 7946 0958",
        "(+33) 6 12 34 56 78",
        "+14155550132",
        "+1 (555) 123-4567",
        "+91 98765 43210",
        "+49 30 901820",
        "+55 11 91234-5678",
        "+81\u20113\u20111234\u20115678",
        "0044 20 7946 0958",
        "(415) 555-0132",
        "1-800-555-0199",
        "555.123.4567",
        "415-555-0132 24 hours a day",
        "Suite 200 415-555-0132",
        "020 7946 0958",
        "07700 900123",
        "06.12.34.56.78",
        "(02) 9876 5432",
        "call me on 4155550132",
        '{"phone_number": "07700900123"}',
        "Phone: 555-0132",
        "001-415-555-0132x12",
        "reach Dana Lee at 4155550132",
        "Just in case: 415-555-0132",
        "Thanks for your order. 415-555-0132 is our line",
        "Call to order: 415-555-0132",
    ],
    "card": [
        "4111111111111111",
        "4111 1111 1111 1111 12/31",
        "4111 1111 1111 1111 123",
        "5555-5555-5555-4444",
        "3782 822463 10005",
        "in 2024 6011 1111 1111 1117",
        "The card for this order: 4111 1111 1111 1111",
        "For your reference: 4111 1111 1111 1111",
        "card ref 4111111111111111",
    ],
    "IBAN": ["DE89 3704 0044 0532 0130 00 by Friday", "GB82WEST12345698765432", "nl91 abna 0417 1643 00"],
    "SSN": ["123-45-6789", "078 05 1120", "SSN: 123456789"],
    "IP address": [
        "192.168.1.20",
        "http://203.0.113.7:8080/a",
        "IP updated to 203.0.113.7",
        "2001:db8::8a2e:370:7334",
        "[fe80::1]",
        "IP version 4: 203.0.113.7",
        "Thanks for the update. 203.0.113.7 is back",
    ],
}
HARMLESS = [
    "version 1.2.3.4",
    "v10.2.0.1, or 1.2.3, or 1.2.3.4.5, or 10.0.19045.3803",
    "upgrade from 2.14.0.1 to 2.15.0.3",
    "Chrome/120.0.0.0 and numpy==1.2.3.4",
    "999.1.1.1",
    "the server version is 1.2.3.4",
    "update Acme to 1.2.3.4",
    "Order 4155550132",
    "Order #415-555-0132",
    "Call us about order no. 415-555-0132",
    "Your order number is 4111111111111111",
    "ORD-415-555-0132",
    "112-1234567-1234567",
    "invoice 123-45-6789",
    "1234 5678 9012 3456",
    "4111 1111 1111 1112",
    "card ending 4242, **** **** **** 4242",
    "DE88 3704 0044 0532 0130 00",
    "000-12-3456",
    "call on 2024-05-15 at 15:00:00",
    "01.02.2024 10:30 or 01/02/2024 1030",
    "2024-05-15T15:00:00+01:00",
    "1715785200000",
    "$1,234,567.89, up +12.5% or +1500000",
    "0.4111111111111111",
    "ISBN 978-0-306-40615-7",
    "550e8400-e29b-41d4-a716-446655440000",
    "react@18.2.0, logo@2x.png, @handle",
    "std::face::add and a[1000::2]",
    "00:1A:2B:3C:4D:5E",
    "40.712776, -74.005974",
    "100 200 300 400 500",
    "94103-1234",
]


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in PERSONAL.items() for text in texts]
)
def test_the_kind_is_named_and_the_value_is_not(kind, text):
    for output in (text, f"Here: {text}.", {"note": f"Here:\n{text}"}):
        message = check({"no_pii": True}, output).message
        assert [name for name in PERSONAL if name in message] == [kind]
        assert not any(character.isdigit() or character == "@" for character in message)


@pytest.mark.parametrize("text", HARMLESS)
def test_other_numbers_are_not_personal(text):
    assert passes({"no_pii": True}, text)


@pytest.mark.parametrize(
    ("allow", "text", "passed"),
    [
        ("Help@example.com", "Write to **help@example.com**.", True),
        ("help@example.com", "help@example.com or xhelp@example.com", False),
        ("@example.com", "a@example.com", True),
        ("@example.com", "a@example.com.au", False),
        ("email", "a@example.com", True),
        ("email", "a@example.com, 415-555-0132", False),
        ("+44 20 7946 0958", "020 7946 0958", True),
        ("800-555-0199", "+1 (800) 555 0199", True),
        ("800-555-0199", "800-555-0199 800-555-0198", False),
        ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00", True),
        ("127.0.0.1", "127.0.0.1", True),
        ("127.0.0.1", "127.0.0.10", False),
    ],
)
def test_allow(allow, text, passed):
    assert passes({"no_pii": True, "allow": [allow]}, text) is passed


def test_every_kind_is_named():
    message = check({"no_pii": True}, "; ".join(texts[0] for texts in PERSONAL.values())).message
    assert all(kind in message for kind in PERSONAL)


def test_a_git_remote_is_no_address():
    assert passes({"no_pii": True}, "Clone git@example.com:acme/shop.git")
    assert not passes({"no_pii": True}, "Ask birgit@example.com: she knows.")
