// Workers run this too.
