"""Templates, type ids, truncation and padding."""

from typing import Any

from tokcert.faults.catalogue.json_helpers import altered, as_if, unchanged
from tokcert.faults.fault import Step, fault
from tokcert_reference.steps.post_processors import Slot

_TEMPLATE = "steps.post_processors.TemplateProcessing"
_ROBERTA = "steps.post_processors.RobertaProcessing"


@fault("0233.template", f"{_TEMPLATE}.process")
def empty_text_gets_no_template(right: Step) -> Step:
    """An empty text gets no special tokens. Lay the template out around it all the same."""
    return lambda self, texts, special: right(self, texts, special and texts != [[]])


@fault("0233.template-pair", f"{_TEMPLATE}.template")
def pair_is_two_single_templates(right: Step) -> Step:
    """Each text of a pair is wrapped by the `single` template, so an end and a start token stand
    between them. Lay out the `pair` template."""

    def template(self: Any, is_pair: bool) -> Any:
        second = [Slot(1 if content == 0 else content, type) for content, type in self.single]
        return self.single + second if is_pair else self.single

    return template


@fault("0233.template-pair", f"{_TEMPLATE}.process")
def empty_second_text_is_no_pair(right: Step) -> Step:
    """A pair whose second text is empty is laid out as one text. Tell an empty text from none."""
    return lambda self, texts, special: right(self, [texts[0], *filter(None, texts[1:])], special)


@fault("0233.type-ids", f"{_TEMPLATE}.template")
def type_ids_by_text(right: Step) -> Step:
    """The type id is 1 for the tokens of a pair's second text, and 0 for all others. Take each
    from its item in the template."""
    return lambda self, is_pair: [Slot(each, int(each == 1)) for each, _ in right(self, is_pair)]


@fault("0233.only-when-asked", "pipeline.Tokenizer.finish")
def special_tokens_always_added(right: Step) -> Step:
    """Special tokens are added although add_special_tokens is false. Pass the flag on, or have the
    adapter take them off."""
    return lambda self, texts, special: right(self, texts, True)


@fault("0233.bert", "steps.post_processors.BertProcessing.wrap_second")
def bert_last_separator_has_type_zero(right: Step) -> Step:
    """BertProcessing gives a pair's last separator the type id 0. It has 1."""
    return lambda self, tokens: [*tokens, self.sep]


@fault("0233.roberta", f"{_ROBERTA}.wrap_second")
def roberta_pair_has_one_separator(right: Step) -> Step:
    """RobertaProcessing puts one separator between the texts of a pair. Put two."""
    return lambda self, tokens: right(self, tokens)[1:]


@fault("0233.roberta", f"{_ROBERTA}.clear_types")
def roberta_second_text_has_type_one(right: Step) -> Step:
    """RobertaProcessing gives a pair's second text the type id 1. Every type id is 0."""
    return unchanged


@fault("0233.none", "pipeline.Tokenizer.set_types")
def second_text_has_type_zero(right: Step) -> Step:
    """A pair's second text has the type id 0 where no template sets one. Give it 1."""
    return unchanged


@fault("0233.sequence", "steps.post_processors.Sequence.process")
def only_first_post_processor_runs(right: Step) -> Step:
    """Only the first member of a Sequence post-processor runs, so Llama 3's start token is
    missing. Run each in order."""
    return lambda self, texts, special: right(altered(self, steps=self.steps[:1]), texts, special)


@fault("0234.truncates", "formats.json_finishing.truncation")
def truncation_ignored(right: Step) -> Step:
    """The file's truncation section is ignored. Cut each encoding to max_length."""
    return lambda node: None


@fault("0234.truncates", "formats.json_finishing.truncation")
def truncation_always_keeps_start(right: Step) -> Step:
    """Truncation keeps the first tokens although direction is Left. Then keep the last."""
    return lambda node: altered(right(node), direction="Right")


@fault("0234.leaves-room", "steps.lengths.Truncation.room")
def truncation_leaves_no_room(right: Step) -> Step:
    """The text is cut to max_length, and the special tokens go beyond it. Count them first."""
    return lambda self, special_count: self.max_length


@fault("0234.longest-first", "steps.lengths.Truncation.share")
def odd_token_goes_to_first_text(right: Step) -> Step:
    """When LongestFirst cuts both texts, the first always keeps the odd token. It goes to the text
    that was longer, or to the second if they were equal."""

    def share(self: Any, first: int, second: int, room: int) -> Any:
        if min(first, second) > room // 2:
            return [room - room // 2, room // 2]
        return right(self, first, second, room)

    return share


@fault("0234.only-one", "steps.lengths.Truncation.kept_lengths")
def truncation_strategy_ignored(right: Step) -> Step:
    """A pair is always cut as by LongestFirst. With OnlyFirst or OnlySecond, take the whole excess
    from that text."""
    return as_if(right, strategy="LongestFirst")


@fault("0234.pads", "steps.lengths.Padding.apply")
def padding_always_at_end(right: Step) -> Step:
    """Padding goes after the text although direction is Left. Then put it before."""
    return as_if(right, direction="Right")


@fault(
    "0234.pads",
    "steps.lengths.Padding.apply",
    invisible_on={"json-bpe": "Its models that pad do so with the id 0."},
)
def padding_id_is_zero(right: Step) -> Step:
    """Padding has the id 0, whatever the file says. Use its pad_id."""
    return as_if(right, id=0)


@fault("0234.multiple", "steps.lengths.Padding.padded_length")
def padding_ignores_multiple(right: Step) -> Step:
    """pad_to_multiple_of is ignored. Round the length to pad to up to a multiple of it."""
    return as_if(right, multiple=0)


@fault("0234.mask", "steps.lengths.Padding.apply")
def mask_by_padding_id(right: Step) -> Step:
    """The attention mask is 0 wherever the id is pad_id, in the text too. Mask only what padding
    added."""
    return lambda self, tokens: [
        token._replace(attention=int(token.id != self.id)) for token in right(self, tokens)
    ]


@fault("0234.leaves-room", "steps.post_processors.PostProcessor.added_count")
def truncation_leaves_room_for_nothing(right: Step) -> Step:
    """Truncation keeps room for a special token where the post-processor adds none. Ask the
    post-processor how many it adds."""
    return lambda self, is_pair: 1
