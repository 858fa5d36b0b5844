"""Chat models: planning requests, clearing them for an address, sending them, and making Systems of the replies."""
