"""A model as source code in other languages, with its scaling, intervals and extrapolation flag."""
