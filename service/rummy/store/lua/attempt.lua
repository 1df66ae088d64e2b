#!lua
-- Adds a refused move to a seat's list and drops the oldest past the limit.
--
-- KEYS  the seat's list
-- ARGV  attempt, limit
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('LTRIM', KEYS[1], -ARGV[2], -1)
