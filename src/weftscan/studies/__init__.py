"""Studies: a table of variants, each trained under several seeds on one split."""
