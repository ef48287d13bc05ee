from allauth.account.models import EmailAddress

from tests.support.cast import PASSWORD, Person
from tests.support.sign_in import account_changes, link_in, reauthenticated

PAGE = "/accounts/email/"


def addresses_of(person):
    person.user.refresh_from_db()
    addresses = EmailAddress.objects.filter(user=person.user)
    assert addresses.get(primary=True).email == person.user.email
    return dict(addresses.values_list("email", "verified"))


def test_a_new_address_takes_the_password_and_then_the_mailed_link(cast, mail):
    browser = cast.member.browser
    asked = browser.post(PAGE, {"email": "New@example.test"})
    assert mail == []

    browser.post(asked["Location"], {"password": PASSWORD})
    assert addresses_of(cast.member) == {"member@example.test": True, "new@example.test": False}

    browser.post(link_in(mail[0]))
    assert addresses_of(cast.member) == {"new@example.test": True}
    assert account_changes() == ["email address requested", "email address confirmed"]


def test_a_cancelled_change_voids_its_link(cast, mail):
    browser = reauthenticated(cast.member)
    browser.post(PAGE, {"email": "new@example.test"})

    browser.post(PAGE, {"cancel": ""})

    assert browser.post(link_in(mail[0])).status_code == 404
    assert addresses_of(cast.member) == {"member@example.test": True}


def test_without_mail_the_address_changes_unconfirmed(cast):
    reauthenticated(cast.member).post(PAGE, {"email": "new@example.test"})

    assert addresses_of(cast.member) == {"new@example.test": False}


def test_the_present_address_can_be_confirmed(cast, mail):
    EmailAddress.objects.update(verified=False)
    browser = reauthenticated(cast.member)

    browser.post(PAGE, {"confirm": ""})
    browser.post(link_in(mail[0]))

    assert addresses_of(cast.member) == {"member@example.test": True}


def test_anothers_address_is_refused_even_if_they_took_it_meanwhile(cast, mail):
    browser = reauthenticated(cast.member)
    assert browser.post(PAGE, {"email": "owner@example.test"}).context["form"].errors
    browser.post(PAGE, {"email": "nia@example.test"})
    Person("nia")

    assert browser.post(link_in(mail[0])).status_code == 409
    assert addresses_of(cast.member)["member@example.test"]


def test_a_mail_server_that_is_down_is_named(cast, mail_is_down):
    page = reauthenticated(cast.member).post(PAGE, {"email": "new@example.test"}, follow=True)

    assert "The mail could not be sent." in page.text
    assert "we have mailed" not in page.text


def test_the_page_needs_a_sign_in(db, client):
    assert client.get(PAGE)["Location"].startswith("/accounts/login/")


def test_a_person_sets_and_clears_their_name(cast):
    browser = reauthenticated(cast.member)

    def name_after(typed):
        browser.post("/accounts/email/", {"display_name": typed})
        return cast.member.api.data("session/get")["user"]["display_name"]

    assert [name_after(typed) for typed in ("Mem", "x" * 101, "")] == ["Mem", "Mem", "member"]
    assert account_changes() == ["name changed", "name changed"]
