"""Logs in to the admin and fills in its forms, as a person would."""

import os
import re
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

browser = build_opener(HTTPCookieProcessor())


def submit(path: str, **fields: str) -> None:
    address = os.environ["PARITY_URL"] + path
    form = browser.open(address).read().decode()
    fields["csrfmiddlewaretoken"] = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[0]
    if browser.open(address, urlencode(fields).encode()).url == address:
        raise SystemExit(f"{path} refused the form")


submit("/admin/login/", username="admin", password="only-for-checks", next="/admin/")
for group in ["Deck crew", "Ticket office"]:
    submit("/admin/auth/group/add/", name=group)
submit("/admin/auth/user/add/", username="north-pier", usable_password="false")
