"""What makes a site confident."""

CONFIDENT_PROBABILITY = 0.5
CONFIDENT_PLDDT = 70
CONFIDENT = (
    f"a probability of {CONFIDENT_PROBABILITY} or more and, in a model, "
    f"pLDDT of {CONFIDENT_PLDDT} or more"
)
