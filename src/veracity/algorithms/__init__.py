"""The methods: one small file for each method or family.

auto           the default
baselines      vote, mean and median
crowd          models of workers who choose among a few labels
finders        trust and confidence defined by each other
optimisation   truths and weights that minimise a loss
probabilistic  other generative models: several truths, no truth, honesty, expertise
copying        published methods that allow for copiers
temporal       truths that change

dependence     the copy detector of `auto`, and the sums over pairs that `copying` uses too
strategies     fixed rules, such as newest or longest, applied after any method

`registry` and `catalogue` list the methods. The other files hold what several families share.
"""
