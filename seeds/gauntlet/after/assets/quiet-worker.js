console.error("index is stale");
