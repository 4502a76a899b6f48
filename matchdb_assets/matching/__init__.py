"""The matcher. `decider` takes a query through these steps:

- read it: queries, readings, usage, row_kinds, gazetteer, words, places;
- shortlist EINs from the `index`: probes, shortlist;
- compare: candidates, nearness, comparison, spelling, vocabulary, differences;
- decide: evidence, features, model, decision, answers.

`matcher` adds what people read: results, reasons, families.
"""
