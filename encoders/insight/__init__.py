"""What the numbers mean: the verdict, tests of association, advice and searches."""
