SELECT nope FROM events;
