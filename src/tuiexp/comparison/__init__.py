"""The one comparison engine: from estimates to pairs, verdicts, a ranking and a sentence.

`engine.Comparison` is the way in. The live screen, the end of a batch run, the views, the
stopping rules and the regression check all use it.
"""
