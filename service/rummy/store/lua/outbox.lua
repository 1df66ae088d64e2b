#!lua
-- The steps of one endpoint's outbox. A pending delivery is either waiting or, under a lease, being sent.
--
-- KEYS  due set, messages by id, attempts by id, last serial, waiting by time, sending by end of lease,
--       then pending, delivered and failed, each by serial
-- ARGV  step, the endpoint's name in the due set, due notice, now, finished ones to keep, attempts that a job may start,
--       the step's own arguments
local due, messages, attempts, serial, waiting, sending = unpack(KEYS)
local lists = {pending = KEYS[7], delivered = KEYS[8], failed = KEYS[9]}
local name, notice, now, kept, startable = ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])
local steps = {}

local function first_time(set)
  return tonumber(redis.call('ZRANGE', set, 0, 0, 'WITHSCORES')[2])
end

local function find(id)
  for status, list in pairs(lists) do
    local place = redis.call('ZSCORE', list, id)
    if place then return status, place end
  end
end

local function file(id, status, place)
  redis.call('ZADD', lists[status], place, id)
  if status == 'pending' then return end
  for _, old in ipairs(redis.call('ZRANGE', lists[status], 0, -kept - 1)) do
    redis.call('ZREM', lists[status], old)
    redis.call('HDEL', messages, old)
    redis.call('HDEL', attempts, old)
  end
end

local function wake()
  -- A job could start nothing. Each attempt takes more as it ends, and the endpoint falls due if a lease runs out.
  if redis.call('ZCARD', sending) >= startable then return end
  local time = first_time(waiting)
  if time and redis.call('ZADD', due, 'LT', 'CH', math.max(time, tonumber(now)), name) == 1 then
    redis.call('PUBLISH', 'rummy:due', notice)
  end
end

-- Returns id, message behind its MAC, attempts, status, serial and time of the next attempt; or nil.
function steps.get(id)
  local status, place = find(id)
  if not status then return false end
  local message, tried = redis.call('HGET', messages, id) or '', redis.call('HGET', attempts, id) or '[]'
  return {id, message, tried, status, place, redis.call('ZSCORE', waiting, id)}
end

function steps.page(before, limit, ...)
  local rows = {}
  for _, status in ipairs({...}) do
    for _, id in ipairs(redis.call('ZREVRANGEBYSCORE', lists[status], before, '-inf', 'LIMIT', 0, limit)) do
      rows[#rows + 1] = steps.get(id)
    end
  end
  return rows
end

-- Takes id, message, id, message, ... Returns how many found no room.
function steps.add(max_pending, ...)
  local given, refused = {...}, 0
  for i = 1, #given, 2 do
    local id = given[i]
    if redis.call('HSETNX', messages, id, given[i + 1]) == 1 then
      local has_room = redis.call('ZCARD', lists.pending) < tonumber(max_pending)
      file(id, has_room and 'pending' or 'failed', redis.call('INCR', serial))
      -- Those added together are taken in the order of their log.
      if has_room then redis.call('ZADD', waiting, now + i / (#given + 1) - 1, id) else refused = refused + 1 end
    end
  end
  wake()
  return refused
end

function steps.take(lease_end, limit, at_once)
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', sending, '-inf', now)) do
    redis.call('ZREM', sending, id)
    redis.call('ZADD', waiting, now - 1, id)
  end
  local room, rows = math.max(0, at_once - redis.call('ZCARD', sending)), {}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', waiting, '-inf', now, 'LIMIT', 0, math.min(room, limit))) do
    redis.call('ZREM', waiting, id)
    redis.call('ZADD', sending, lease_end, id)
    rows[#rows + 1] = steps.get(id) or nil
  end

  -- With no room, only the end of an attempt or of its lease can lead to more.
  local time = math.min(first_time(sending) or math.huge, #rows < room and first_time(waiting) or math.huge)
  if time == math.huge then
    redis.call('ZREM', due, name)
  else
    redis.call('ZADD', due, math.max(time, tonumber(now)), name)
  end
  return rows
end

function steps.record(id, tried, status, retry_at)
  local was, place = find(id)
  if was ~= 'pending' then return end
  for _, set in ipairs({sending, waiting, lists.pending}) do redis.call('ZREM', set, id) end
  redis.call('HSET', attempts, id, tried)
  file(id, status, place)
  if status == 'pending' then redis.call('ZADD', waiting, retry_at, id) end
  wake()
end

-- Returns 0 if there is no room.
function steps.again(id, max_pending)
  local was, place = find(id)
  if not was or redis.call('ZSCORE', sending, id) then return 1 end
  if was ~= 'pending' and redis.call('ZCARD', lists.pending) >= tonumber(max_pending) then return 0 end
  redis.call('ZREM', lists[was], id)
  file(id, 'pending', place)
  redis.call('ZADD', waiting, now, id)
  wake()
  return 1
end

function steps.forget(...)
  for _, set in ipairs({waiting, sending, lists.pending, lists.delivered, lists.failed}) do
    redis.call('ZREM', set, ...)
  end
  redis.call('HDEL', messages, ...)
  redis.call('HDEL', attempts, ...)
  wake()
end

return steps[ARGV[1]](unpack(ARGV, 7))
