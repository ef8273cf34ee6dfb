"""The adapter that the report and the known failures beside it were written for."""

from tokcert_reference.adapter import ReferenceAdapter


class DropsFullStops(ReferenceAdapter):
    def encode(self, *, texts, **request):
        return super().encode(texts=[text.replace(".", " ") for text in texts], **request)
