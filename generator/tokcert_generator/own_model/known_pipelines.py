"""Leaving out the files that would be read with another pipeline than the model's own."""

from dataclasses import replace

from tokcert.console.errors import InputError
from tokcert_generator.formats import handler_of
from tokcert_generator.formats.settings_files import TOKENIZER_JSON, ModelFolder
from tokcert_generator.formats.tokenizer_classes import ASSUMED
from tokcert_generator.own_model.source import Source


def with_known_pipelines(source: Source, folder: ModelFolder, notes: list[str]) -> Source:
    """A tokenizer.json takes the place of a vocabulary whose class we do not know."""
    files = dict(source.files)
    for format_name in (name for name in source.files if name in ASSUMED):
        description, assumed = handler_of(format_name).description, ASSUMED[format_name].name
        if folder.named_class is None:
            notes.append(
                f"No file names a tokenizer class, so {description} was read with {assumed}'s "
                "pipeline. If the model has another, give its tokenizer.json."
            )
            continue
        if folder.pipeline and folder.pipeline.format == format_name:
            continue
        cause = (
            f"{folder.named_class.statement}, which is not known to read {description} with "
            f"{assumed}'s pipeline"
        )
        first, *_ = files.pop(format_name)
        if (whole := folder.path / TOKENIZER_JSON).is_file():
            files["tokenizer_json"] = [whole]
        if not files:
            raise InputError(
                f"{first}: {cause}. Put the model's tokenizer.json beside it: save_pretrained() "
                f"writes one, if the class has one. To test {assumed}'s pipeline on this "
                "vocabulary all the same, copy it to a folder of its own."
            )
        tested = " and ".join(paths[0].name for paths in files.values())
        notes.append(f"{cause}. So that was left out, and {tested} was tested.")
    return replace(source, files=files)
