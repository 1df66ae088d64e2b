#!lua
-- Stores a pair's score, and drops the lowest of the pairs that score 0.
--
-- KEYS  the app's ranking
-- ARGV  score, pair, how many pairs that score 0 to keep
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
local surplus = redis.call('ZCOUNT', KEYS[1], 0, 0) - ARGV[3]
if surplus > 0 then redis.call('ZREMRANGEBYRANK', KEYS[1], 0, surplus - 1) end
