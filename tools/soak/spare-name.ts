/** As a knob's value: the one of its partner's two names that the partner does not have. Renaming the partner is then a swap. */
export const SPARE_NAME = "the spare name";
