#!lua
-- Leases what is due by moving its time on, so that it comes back by itself unless it is settled.
--
-- KEYS  due set, the apps that have a set of this kind
-- ARGV  now, end of the lease, how many to claim at most, the set's app or ""
-- Returns the names claimed, and the time of the set's next entry or nil.
local names = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
for _, name in ipairs(names) do
  redis.call('ZADD', KEYS[1], ARGV[2], name)
end

local app, next_due = ARGV[4], redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]
if app ~= '' then
  if next_due then redis.call('ZADD', KEYS[2], next_due, app) else redis.call('ZREM', KEYS[2], app) end
end
return {names, next_due or false}
