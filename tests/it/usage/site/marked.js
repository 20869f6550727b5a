// The browser drops the byte order mark, which shifts every range.
