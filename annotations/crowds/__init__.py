"""Finding workers for a Study and paying them: platforms, panel links, invitations and imported judgements."""
