"""Tables as people keep them. All guessing about headers and cells lives here."""
