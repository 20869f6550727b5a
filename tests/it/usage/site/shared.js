// A worker imports this too.
