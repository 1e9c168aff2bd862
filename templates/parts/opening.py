# %% [markdown] name="summary" text="summary"

# %% [markdown] name="about-parameters"
# ## Parameters
#
# Every choice that the run needs is in this cell, marked with its source: *stated* by the paper,
# *from related code*, *common practice* in a group of papers, *found by running* this notebook, or
# a *default* that we assume. The last section gives the evidence for each.

# %% name="parameters" tags=["parameters"] generate="parameters"

# %% name="decisions" tags=["locked"] generate="decisions"
