"""Upstream with one planted bug, as an adapter: `planted.py:TwoBugs`."""

import os

import regex

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class Planted(TokenizersAdapter):
    def alter(self, text):
        return text

    def encode(self, *, texts, **keys):
        return super().encode(texts=[self.alter(text) for text in texts], **keys)


class SixBugs(Planted):
    """Each needs three particular characters in a row. docs/own-model.md measures with it."""

    def alter(self, text):
        for trigram in ("qzx", "tpd", "7;K", "]=[", "904", "ñÅß"):
            text = text.replace(trigram, trigram[::2])
        return text


class Bigram(Planted):
    def alter(self, text):
        return text.replace("qz", "q")


class TwoBugs(Planted):
    def alter(self, text):
        return text.replace("qzx", "qz").replace("7;K", "7K")


class DropsUnassigned(Planted):
    def alter(self, text):
        return regex.sub(r"[\p{Cn}\U0001fae9]", "", text)


class PadsExtensionE(Planted):
    """Right at `core`."""

    def alter(self, text):
        return "".join(f" {one} " if "\U0002b820" <= one <= "\U0002b91f" else one for one in text)


class PadsExtensionEAndTrigram(PadsExtensionE):
    def alter(self, text):
        return super().alter(text).replace("qzx", "qz")


class TwoLiberties(PadsExtensionE):
    """Right at `core`: U+2E4F has been punctuation since Unicode 12."""

    def alter(self, text):
        return super().alter(text).replace("\u2e4f", " \u2e4f ")


class Repaths(Planted):
    """For the unigram model of the test: one other path of equal score, and one worse."""

    def encode(self, *, texts, **keys):
        spelled = ("".join(map(str, ids)) for ids in super().encode(texts=texts, **keys)["ids"])
        return [list(map(int, one.replace("12", "21").replace("6", "53"))) for one in spelled]


class Crashes(Planted):
    def alter(self, text):
        if "qzx" in text:
            os._exit(9)
        return text


class Reverses(Planted):
    def alter(self, text):
        return text[::-1]


class NoAddedTokens(Planted):
    def hello(self):
        return super().hello() | {"features": []}

    def alter(self, text):
        assert "[CLS]" not in text
        return text


class Declines(Planted):
    def load(self, **request):
        raise NotImplementedError
