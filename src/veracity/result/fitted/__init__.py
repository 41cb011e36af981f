"""From a method's verdicts on shards to tables. Only this part of `result` needs the engine."""
