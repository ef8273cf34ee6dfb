"""BERT's normalizer and pre-tokenizer."""

from tokcert_generator.faults.fault import Step, fault


@fault("0146.keeps-unassigned", "bert.CONTROL_CATEGORIES")
def drops_unassigned(right: Step) -> Step:
    """This is what you get when Cn is dropped with the controls. Drop Cc, Cf and Co alone."""
    return (*right, "Cn")
