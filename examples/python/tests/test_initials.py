import unittest

from initials import initials


class InitialsTest(unittest.TestCase):
    def test_takes_a_letter_from_each_word(self):
        self.assertEqual(initials("portable network graphics"), "PNG")
