def initials(phrase):
    """Return the first letter of each word, in upper case."""
    return "".join(word[0].upper() for word in phrase.split())
