"""Put what the readers in `formats` return into the store, changing only what differs."""
