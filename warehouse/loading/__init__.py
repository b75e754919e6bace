"""Put what the readers in `ingest` return into the store, changing only what differs."""
