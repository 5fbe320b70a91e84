"""The live mirror. `plan` says what should exist, `sync` makes it so, and `watch` decides when."""
