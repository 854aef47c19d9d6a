"""Teaching material, computed live by the same engine as any comparison."""
