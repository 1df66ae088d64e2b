#!lua
-- Adds a webhook's endpoint, unless it has been added before.
--
-- KEYS  the app's endpoints, the mark that deleting this one leaves
-- ARGV  id, record, maximum number of endpoints
-- Returns 0 if there is no room.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 or redis.call('EXISTS', KEYS[2]) == 1 then return 1 end
if redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
return redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
