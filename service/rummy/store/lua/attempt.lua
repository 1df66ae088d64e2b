#!lua
-- Adds a refused move to a seat's list and drops the oldest past the limit.
--
-- KEYS  the seat's list, the game's head, the archive's due set
-- ARGV  attempt, limit, game, time
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('LTRIM', KEYS[1], -ARGV[2], -1)
-- The game is in the archive, and the list must follow it there.
if redis.call('EXISTS', KEYS[2]) == 0 then redis.call('ZADD', KEYS[3], 'NX', ARGV[4], ARGV[3]) end
