// The page also fetches this, and could evaluate it.
