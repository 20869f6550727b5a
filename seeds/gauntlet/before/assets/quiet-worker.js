console.info("index is stale");
