"""Mistakes that no narrow rule names, and that ordinary text shows."""

from typing import Any

from tokcert.faults.fault import Step, fault


@fault("0237.same-ids", "adapter.ReferenceAdapter.encode")
def long_text_cut_into_blocks(right: Step) -> Step:
    """A long text is encoded in blocks of 1,024 characters, so a word on a border is cut in two.
    Cut only where the pre-tokenizer does, or not at all."""

    def encode(self: Any, **request: Any) -> Any:
        reply = right(self, **request)
        if any(value for key, value in request.items() if key != "texts"):
            return reply
        for ids, text in zip(reply["ids"], request["texts"], strict=True):
            if len(text) > 1024:
                blocks = [text[start : start + 1024] for start in range(0, len(text), 1024)]
                ids[:] = [id for block in blocks for id in self.tokenizer.encode_to_ids(block)]
        return reply

    return encode
