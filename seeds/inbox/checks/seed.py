"""Fills an empty inbox through its own routes, and exports the ids that scenarios visit."""

import base64
import json
import os
from datetime import datetime, timedelta
from pathlib import Path

from client import call
from pictures import landscape

NOW = datetime.fromisoformat(os.environ["PARITY_NOW"].replace("Z", "+00:00"))
UNREAD_HOURS = 2

# Hours ago, sender and text.
Message = tuple[float, str, str]

TIMETABLE: list[Message] = [
    (290, "Planning", "The summer timetable goes to print on Friday.\nPlease check your own sailings."),
    (268, "North pier", "The 07:10 clashes with the fuel barge on Tuesdays."),
    (244, "Planning", "Moved to 07:25. Does that still meet the first train?"),
    (220, "Ticket office", "It does, with six minutes to spare."),
    (150, "Engine room", "The small ferry is in dry dock until the 3rd of July."),
    (122, "South pier", "Then the late crossing needs the large one, and a second deckhand."),
    (98, "Crew desk", "Found one. The rota is up to date."),
    (50, "Ticket office", "Fares stay as they are. Bicycles go free on Sundays 🚲"),
    (26, "Planning", "The last proof is back from the printer. Two things are open: the footnote about "
     "spring tides, and whether the Saturday extra runs in September."),
    (1.5, "North pier", "Keep the footnote. We had three cancellations in May."),
    (0.2, "Planning", "Kept, and the Saturday extra stays. Sending it off."),
]  # fmt: skip

SIGNS: list[Message] = [
    (75, "Planning", "Could you check the wording for the new signs?"),
    (73, "مكتب الترجمة", "تغادر العبّارة كل 30 دقيقة من الرصيف B2. يرجى الوصول مبكرًا!"),
    (71, "דלפק המידע", "המעבורת יוצאת כל 30 דקות מרציף B2. נא להגיע מוקדם!"),
    (70, "Print shop", "Order " + "9f86d081884c7d659a2feaa0c55ad015" * 4 + " is ready. 印刷が完了しました。"),
]

SHORT_THREADS: list[tuple[str, str, Message]] = [
    ("Gale warning for tonight", "Weather", (0.7, "Coast watch", "South-west 7, rising to 8 after dark.")),
    ("Lost: one red umbrella", "Front desk", (200, "Ticket office", "Left on the 16:40. Ask at window 2.")),
    ("Winter mooring fees", "Accounts", (4000, "Accounts", "Invoices go out at the end of the month.")),
]

INVOICE = """<!doctype html><meta charset="utf-8"><title>Invoice</title>
<style>body { margin: 16px; font: 14px/1.6 serif; color: #222 } table { width: 100%; border-spacing: 0 }
td { border-top: 1px solid #ccc; padding: 3px 0 } td + td { text-align: right }</style>
<h3>Invoice 2041</h3>
<table><tr><td>Two photographs<td>180.00<tr><td>Poster licence<td>60.00<tr><td><b>Total</b><td><b>240.00</b>
</table>"""


def add_thread(subject: str, label: str, messages: list[Message]) -> tuple[int, int]:
    """Gives the ids of the thread and of its last message."""
    thread = call("POST", "/api/threads", subject=subject, label=label)["id"]
    for hours, sender, body in messages:
        sent_at = (NOW - timedelta(hours=hours)).isoformat()
        path = f"/api/threads/{thread}/messages"
        last = call("POST", path, sender=sender, body=body, sent_at=sent_at, unread=hours < UNREAD_HOURS)
    return thread, last["id"]


def attach(message: int, name: str, content_type: str, content: bytes) -> None:
    encoded = base64.b64encode(content).decode()
    call("POST", f"/api/messages/{message}/attachments", name=name, type=content_type, content=encoded)


def add_note(title: str, revisions: list[str]) -> None:
    note = call("POST", "/api/notes", title=title)["id"]
    for base, body in enumerate(revisions):
        call("PUT", f"/api/notes/{note}", base=base, body=body)


def main() -> None:
    add_thread("Summer timetable, last proof", "Planning", TIMETABLE)

    delivery = (5, "Photo studio", "Both pictures for the poster, and our invoice.")
    poster, message = add_thread("Pictures for the poster", "Design", [delivery])
    attach(message, "dawn.png", "image/png", landscape((92, 140, 214), (255, 214, 170), (38, 84, 92), 110))
    attach(message, "dusk.png", "image/png", landscape((58, 44, 112), (250, 138, 96), (36, 28, 66), 290))
    attach(message, "invoice.html", "text/html", INVOICE.encode())

    signs, _ = add_thread("Signs in four languages", "Design", SIGNS)
    for subject, label, only_message in SHORT_THREADS:
        add_thread(subject, label, [only_message])

    add_note("Today's announcements", [])
    add_note("Closing up", ["Lock the gangway.", "Lock the gangway.\nSwitch off the pier lights."])

    samples = [{"id": poster, "about": "attachments"}, {"id": signs, "about": "scripts"}]
    Path(os.environ["PARITY_EXPORTS"]).write_text(json.dumps({"samples": samples}))


if __name__ == "__main__":
    main()
