"""The HTML of each page."""

import json
from html import escape

from store import Record

# A thread shows its first message and this many at its end, and folds those between.
LATEST_SHOWN = 4


def layout(section: str, title: str, content: str, script: str = "times") -> str:
    links = "".join(
        f'<a href="{path}" aria-current="{"page" if name == section else "false"}">{name}</a>'
        for name, path in [("Inbox", "/"), ("Notes", "/notes")]
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/static/app.css">
<script type="module" src="/static/{script}.js"></script>
<nav><span class="brand">Harbour</span>{links}</nav>
<main class="pane"><div class="sheet"><h1 dir="auto">{escape(title)}</h1>{content}</div></main>
</html>"""


def time(instant: str) -> str:
    return f'<time datetime="{escape(instant)}"></time>'


def avatar(name: str) -> str:
    hue = sum(map(ord, name)) * 47 % 360
    return f'<span class="avatar" style="--hue: {hue}" aria-hidden="true">{escape(name[:1])}</span>'


def not_found() -> str:
    return layout("", "Not found", '<p class="quiet">There is nothing at this address.</p>')


def inbox(threads: list[Record]) -> str:
    unread = sum(1 for thread in threads if thread["unread"])
    summary = f'<p class="quiet">{len(threads)} threads, {unread} with new messages</p>'
    return layout("Inbox", "Inbox", f'{summary}<ul class="rows">{"".join(map(thread_row, threads))}</ul>')


def thread_row(thread: Record) -> str:
    return f"""
<li><a class="row {"unread" if thread["unread"] else "read"}" href="/threads/{thread["id"]}">
  {avatar(thread["sender"])}
  <span class="subject" dir="auto">{escape(thread["subject"])}</span>{time(thread["sent_at"])}
  <span class="preview" dir="auto">{escape(thread["body"])}</span>
  <span class="label">{escape(thread["label"])}</span>
</a></li>"""


def thread(thread: Record) -> str:
    messages = thread["messages"]
    first_unread = next((entry for entry in messages if entry["unread"]), None)
    divider = '<p class="divider">New</p>'
    cards = [(divider if entry is first_unread else "") + message(entry) for entry in messages]
    if folded := cards[1:-LATEST_SHOWN]:
        summary = f"<summary>{len(folded)} earlier messages</summary>"
        cards[1:-LATEST_SHOWN] = [f'<details class="fold">{summary}{"".join(folded)}</details>']
    about = f'<p class="quiet"><span class="label">{escape(thread["label"])}</span></p>'
    return layout("Inbox", thread["subject"], about + "".join(cards))


def message(message: Record) -> str:
    return f"""
<article class="message">
  <header>{avatar(message["sender"])}<b><bdi>{escape(message["sender"])}</bdi></b>
    {time(message["sent_at"])}</header>
  <p dir="auto">{escape(message["body"])}</p>
  {"".join(map(attachment, message["attachments"]))}
</article>"""


def attachment(attachment: Record) -> str:
    name, address = escape(attachment["name"]), f"/attachments/{attachment['id']}"
    if attachment["type"].startswith("image/"):
        kind, shown = "picture", f'<img src="{address}" alt="{name}">'
    else:
        kind, shown = "document", f'<iframe sandbox src="{address}" title="{name}"></iframe>'
    return f'<figure class="{kind}">{shown}<figcaption>{name}</figcaption></figure>'


def notes(notes: list[Record]) -> str:
    summary = '<p class="quiet">Shared with everyone, and delivered to the displays that ask for them</p>'
    return layout("Notes", "Notes", f'{summary}<ul class="rows">{"".join(map(note_row, notes))}</ul>')


def note_row(note: Record) -> str:
    return f"""
<li><a class="row" href="/notes/{note["id"]}">
  {avatar(note["title"])}
  <span class="subject" dir="auto">{escape(note["title"])}</span>
  <span class="preview" dir="auto">{escape(note["body"] or "Empty")}</span>
  <span class="label">Revision {note["revision"]}</span>
</a></li>"""


def note(note: Record) -> str:
    content = f"""
<p id="status" class="quiet" role="status"></p>
<p id="conflict" role="alert" hidden>This note was changed in another window. Your text is still here.
  <button id="keep" class="button">Keep mine</button></p>
<div id="body" contenteditable="plaintext-only" spellcheck="false" role="textbox" aria-multiline="true"
  aria-label="Note" data-note="{escape(json.dumps(note))}"></div>
<ul id="deliveries"></ul>
<h2>Revisions</h2>
<ol id="history" class="rows"></ol>"""
    return layout("Notes", note["title"], content, script="note")
