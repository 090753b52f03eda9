import pytest

from goldcall.runtime.secrets import Secrets
from goldcall.schemas.items import Message
from goldcall.schemas.requests import RealRequest, RequestFile
from goldcall.stages.publish.leaks import Detector
from goldcall.stages.requests.details import Detail
from goldcall.stages.requests.masking import mask
from goldcall.stages.requests.stand_ins import _NTH, FILE_NAME, StandIns


def masked(*texts, folder=None):
    stand_ins = StandIns(folder)
    file = RequestFile(requests=[RealRequest(request=text) for text in texts], left_out={})
    requests = mask(file, stand_ins, Secrets(["plain-words-only"])).requests
    stand_ins.save()
    return [each.request for each in requests]


@pytest.mark.parametrize(
    ("template", "value", "stand_in"),
    [
        ("Write to {}.", "j.doe+x@acme.io", "alex.hartley@example.com"),
        ("邮箱是{}。", "wang＠qq.com", "alex.hartley@example.com"),
        ("Send the invoice to {} now", "(415) 867-5309", "+1 201-555-0142"),
        ("Try {}.", "+47 22 12 34 56", "+1 201-555-0142"),
        ("call me at {}", "4158675309", "+1 201-555-0142"),
        ("请联系{}谢谢", "13812345678", "+1 201-555-0142"),
        ("Charge the order to {} 12/27", "4242 4242 4242 4242", "4111 1111 1111 1111"),
        ("card #{}", "378282246310005", "4111 1111 1111 1111"),
        ("Pay {} today", "DE89 3704 0044 0532 0130 00", "GB51TEST00000031926819"),
        ("It is {}.", "078-05-1120", "900-10-1000"),
        ("SSN: {}", "078051120", "900-10-1000"),
        ("身份证编号{}。", "11010519491231002X", "990101199001010000"),
        ("Block {}:53", "8.8.4.4", "192.0.2.10"),
        ("Block {}.", "2a00:1450:4001:81b::200e", "2001:db8::10"),
        ("Use {} here", "ghp_" + "a1" * 18, "example-key-a"),
        ("Use {} here", "plain-words-only", "example-key-a"),
        ("Open postgres://app:{}@db.acme.io/x", "s3cr3t", "example-key-a"),
        ("My password is {}, ok?", "hunter2!", "example-key-a"),
        *(
            (template, "Hunter22x", "example-key-a")
            for template in (
                *("DB_PASSWORD={}", "new_password: {}", "pwd: {}", "passwd {}", "PGPASSWORD={}"),
                *("DB_PASS={}", "password_confirmation  = {}", "password2={}", "SECRET_KEY={}"),
                *('{{"newPwd": "{}"}}', "accessToken={}", "OPENAI_API_KEY={}", "my passwd is {}"),
            )
        ),
        ('{{"db_passwd": "{}"}}', "only some words", "example-key-a"),
        ("Refund my order. {} is the card I used", "5555 5555 5555 4444", "4111 1111 1111 1111"),
        ("The card for my order is {}", "5555 5555 5555 4444", "4111 1111 1111 1111"),
        ("CARD-{}", "5555555555554444", "4111 1111 1111 1111"),
        *(
            (template, "415-555-2671", "+1 201-555-0142")
            for template in (
                *("Where is my order, {} is my phone", "My order: {} is my phone", "My order\n{}"),
                *("My order - {}", "My order ({})", "My order. {}", "Tel.{}", "TEL/FAX-{}"),
                *("Jane/{}", "thanks.{}", "Room 12/{}"),
            )
        ),
        ("SSN-{}", "123-45-6789", "900-10-1000"),
        ("SSN/{}", "123456789", "900-10-1000"),
        ("Fix the build. {} is down", "8.8.4.4", "192.0.2.10"),
        ("IP.{}", "8.8.4.4", "192.0.2.10"),
        ("密码是{}。", "abc123456", "example-key-a"),
        ("{} fails", "-----BEGIN PRIVATE KEY-----\nab\n-----END PRIVATE KEY-----", "example-key-a"),
        ("Ship to {}, London", "221B Baker Street, Apt 4", "12 Alder Street"),
        ("寄到北京市朝阳区{}。", "建国路88号3号楼502室", "安和路12号"),
        ("My name is {} and I moved", "Priya O'Brien", "Alex Hartley"),
        ("Ask Dr. {} today", "Patel", "Hartley"),
        ("我叫{}，想退货", "王小明", "林安安"),
        ("客户{}的包裹", "张伟", "林安安"),
    ],
)
def test_a_detail_gets_a_stand_in_that_may_be_published(template, value, stand_in):
    assert masked(template.format(value)) == [template.format(stand_in)]
    assert not Detector().leaks(template.format(stand_in))


@pytest.mark.parametrize(
    "text",
    [
        "Call me on 2026-03-02 at 10:30:00 +01:00, or 02.03.2026, or 2026-03-02T10:00:00+0100",
        "Show order 4242424242424242, ORD-415-867-5309 and 1234567812345678 since 1712345678",
        "Open /workspace/logs/1.2.3/logo@2x.png at de89370400440532013000ab",
        "Pin 1.2.3, then version 1.2.3.4, from git@github.com:a/b.git on 127.0.0.1",
        "Tell New York the time in Buenos Aires, and reset the password to something long",
        "Order no. 4242424242424242, ref. 415-867-5309, order-415-867-5309, v. 1.2.3.4",
        '{"order": "4242424242424242"} and Order number:\n4242424242424242',
        "Read /var/2026030210/13812345678 and logs/13812345678 at 0.4242424242424242",
        'Set PWD="/tmp/a1", password_length=128, bypass=abc123 and copy /etc/passwd to old2',
        "Call on 02/03/2026 or 2026/03/02, and pass 100 to it",
        "The token limit is 4096, and the token: /workspace/key1.txt",
        "查询客户余额和订单号13812345678，坐地铁2号线，2026年3月2日发用户周报",
    ],
)
def test_what_is_not_personal_stays(text):
    assert masked(text) == [text]


@pytest.mark.parametrize("joint", "/.-")
@pytest.mark.parametrize(
    ("cue", "first", "second"),
    [
        ("电话", "13812345678", "13912345678"),
        ("Try ", "415-555-2671", "212-664-7665"),
        ("Call ", "4158675309", "2126647665"),
    ],
)
def test_each_number_of_a_list_is_masked(cue, first, second, joint):
    assert masked(f"{cue}{first}{joint}{second}") == [f"{cue}+1 201-555-0142{joint}+1 202-555-0149"]


def test_a_value_keeps_its_stand_in_across_spellings_requests_and_runs(tmp_path):
    first = ["Email Jane Doe on +1 415 867 5309", "Is 4158675309 with Jane Doe or (212) 664-7665?"]
    expected = [
        "Email Alex Hartley on +1 201-555-0142",
        "Is +1 201-555-0142 with Alex Hartley or +1 202-555-0149?",
    ]
    assert masked(*first, folder=tmp_path) == expected
    again = masked("Dial 646-222-3333", *reversed(first), folder=tmp_path)
    assert again == ["Dial +1 203-555-0156", *reversed(expected)]
    kept = tmp_path / FILE_NAME
    assert kept.stat().st_mode & 0o077 == 0
    assert "Jane" not in kept.read_text() and "8675309" not in kept.read_text()


def test_a_stand_in_says_nothing_of_its_value():
    assert masked("Write to a@acme.io") == masked("Write to b@other.org")


def test_earlier_turns_are_masked_too():
    history = [Message(role="user", content="My name is Priya Nair")]
    file = RequestFile(
        requests=[RealRequest(request="Book for Priya", history=history)], left_out={}
    )
    (request,) = mask(file, StandIns(None), Secrets()).requests
    assert request.turns == ["My name is Alex Hartley", "Book for Alex"]


@pytest.mark.parametrize("what", _NTH)
def test_stand_ins_never_run_out(what):
    stand_ins = StandIns(None)
    assert len({stand_ins.of(Detail(what, 0, 0, str(n))) for n in range(1000)}) == 1000
