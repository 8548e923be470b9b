#!/usr/bin/env python3
"""The tracker's pages, in headless Chromium."""

import unittest

from chromium import Tab
from harness import TestCase
from visitor import PASSWORD, Visitor, start_tracker


class Pages(TestCase):
    def test_a_visit_from_sign_up_to_logout(self) -> None:
        server = self.enterContext(start_tracker(self.folder, str(self.folder / "tracker.db")))
        tab = self.enterContext(Tab(self.folder / "profile"))
        tab.call("Page.navigate", url=server.url)
        tab.await_text("Sign up")
        tab.fill("name", "al")
        tab.fill("password", PASSWORD)
        tab.click("Sign up")
        tab.await_text("Log out al")
        self.assertEqual(tab.evaluate("document.cookie"), "")

        title = '</title><img src="x"> & é'
        tab.fill("title", title)
        tab.click("Add")
        tab.await_text(f"{title} (Open)")
        self.assertEqual(tab.evaluate("document.images.length"), 0)

        tab.fill("title", "half typed")
        other = Visitor(self.folder, server.url)
        other.enter("/signup", "bo")
        other.send("PATCH", "/api/tickets/1", {"status": "Closed"})
        tab.await_text(f"{title} (Closed)")
        self.assertEqual(tab.evaluate("document.getElementsByName('title')[0].value"), "half typed")

        tab.click(title)
        tab.await_text("Closed, by al")
        self.assertEqual(tab.evaluate("document.title"), title)
        (self.folder / "notes.txt").write_text("attached")
        tab.choose_file(self.folder / "notes.txt")
        tab.click("Attach")
        tab.await_text("notes.txt")
        self.assertEqual(other.ask("/tickets/1/files/1").body, b"attached")

        tab.call("Page.navigate", url=server.url)
        tab.await_text("Log out al")
        tab.click("Log out al")
        tab.await_text("Sign up")
        self.assertEqual(server.errors(), "")


if __name__ == "__main__":
    unittest.main()
