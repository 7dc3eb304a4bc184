-- One exchange of one process with a quota. Times are in microseconds.
--
-- Version 1 of the stored value is these decimal numbers, with spaces between them:
--
-- 1. the server's time at the write, since 1970;
-- 2. the tokens that the quota held then, or below zero a debt;
-- 3. the tokens taken since the key was made;
-- 4. the time left of a pause, 0 without one, or below zero the time since one ended with nobody waiting;
-- 5. three for each waiting process, in order: its random id, the cost that it waits for, and how much
--    longer it keeps its position without asking again.

-- A waiter's timer fires a little late. While someone waits, the quota keeps what it earns in this time
-- even above its burst, or a high rate could not be reached.
local SLACK = 20000
-- A waiting process asks again after this long at the latest.
local LONGEST_SILENCE = 500000
-- One that is this much later than it should be is taken for dead, and loses its position.
local GRACE = 250000
local LINGER = 1000000
local LONGEST_LIFE = 1e15
-- Makes up for the rounding of the sums below.
local EPSILON = 1e-6

local arguments = {}
for index, text in ipairs(ARGV) do
    arguments[index] = tonumber(text)
end
local process, rate, burst, refund, pause, believed_level, believed_pause, believed_taken, has_reconnected =
    unpack(arguments)
local costs = { unpack(arguments, 10) }

local time = redis.pcall('TIME')
if time.err then
    return redis.error_reply('ERR the command TIME must be allowed: ' .. time.err)
end
local now = time[1] * 1e6 + time[2]

local value, stored, is_foreign = redis.pcall('GET', KEYS[1]), {}, false
if type(value) == 'table' then
    return value
end
for word in string.gmatch(value or '', '%S+') do
    is_foreign = is_foreign or not tonumber(word)
    stored[#stored + 1] = tonumber(word)
end
if is_foreign or value and (#stored < 4 or #stored % 3 ~= 1) then
    return redis.error_reply('WRONGTYPE the key holds something other than a rate limit')
end

-- A probe has no arguments. The server checks whether it would allow this write, and then does not make it.
if not process then
    redis.call('SET', KEYS[1], '', value and 'NX' or 'XX')
    return nil
end

-- A key that is missing may have been lost in a restart, so the caller's memory stands in for it.
local written_at, level, taken, hold = now, believed_level, 0, believed_pause
if #stored > 0 then
    written_at, level, taken, hold = unpack(stored)
end
local elapsed = math.max(0, now - written_at)

local queue, position = {}, nil
for index = 5, #stored, 3 do
    local waiter = { process = stored[index], cost = stored[index + 1], lease = stored[index + 2] - elapsed }
    if waiter.process == process then
        position = #queue + 1
    end
    if waiter.process == process or waiter.lease > 0 then
        queue[#queue + 1] = waiter
    end
end

local function cost_of_first(count)
    local sum = 0
    for index = 1, count do
        sum = sum + (queue[index].process == process and 0 or queue[index].cost)
    end
    return sum
end

local capacity = burst + (#queue > 0 and SLACK * rate or 0)
if level > capacity then
    level = math.max(capacity, level - elapsed * rate)
else
    level = math.min(capacity, level + elapsed * rate)
end
-- The count of what was taken never falls. If it has, this key is newer than the caller's memory, and whoever made it
-- may have known less. After an earlier restart the count is too small to show that, and a new connection is the only sign.
local is_newer = taken < believed_taken
local may_be_newer = has_reconnected == 1 and burst - believed_level > believed_taken + EPSILON
if #stored > 0 and believed_level < burst and (is_newer or may_be_newer) then
    local taken_since = is_newer and taken or taken - believed_taken
    level = math.min(level, believed_level - math.min(taken_since, math.max(0, burst - level)))
end
level, taken = math.min(level + refund, math.max(level, burst)), taken + math.max(0, -refund)
if hold ~= 0 then
    hold = hold == elapsed and -1 or hold - elapsed
end
if hold == 0 and believed_pause > GRACE then
    -- Another process has made the key anew, and had not heard of the pause.
    pause = math.max(pause, believed_pause)
end
if pause > 0 then
    hold = math.max(hold, pause)
end

-- At the end of a pause the quota holds only the first cost, so that the callers resume one by one.
local first_cost = queue[1] and position ~= 1 and queue[1].cost or costs[1]
if hold < 0 and first_cost then
    level, hold = math.min(level, math.min(first_cost, burst) - hold * rate), 0
end

-- The tokens for the processes in front are theirs. After its first cost, this process is behind them all.
local granted, in_front = 0, cost_of_first(position or #queue)
local function lack()
    return in_front + math.min(costs[granted + 1], burst) - level
end
while hold <= 0 and granted < #costs and lack() < EPSILON do
    granted = granted + 1
    level, taken = level - costs[granted], taken + costs[granted]
    in_front = cost_of_first(#queue)
end

if position and (granted > 0 or #costs == 0) then
    table.remove(queue, position)
    position = nil
end
local wait = 0
if granted < #costs then
    wait = math.max(lack() / rate, hold)
    queue[position or #queue + 1] =
        { process = process, cost = costs[granted + 1], lease = math.min(wait, LONGEST_SILENCE) + GRACE }
end

local function exact(number)
    return string.format('%.17g', number)
end
local words = { exact(now), exact(level), exact(taken), exact(hold) }
for _, waiter in ipairs(queue) do
    words[#words + 1] = table.concat({ exact(waiter.process), exact(waiter.cost), exact(waiter.lease) }, ' ')
end
-- The key lasts until a missing one would mean the same: a quota that is full.
local missing = burst - (hold ~= 0 and math.min(level, 0) or math.min(level, burst))
local life = math.min(math.max(hold, 0) + missing / rate + LINGER, LONGEST_LIFE)
redis.call('SET', KEYS[1], table.concat(words, ' '), 'PX', string.format('%.0f', life / 1000))

return { granted, exact(wait), exact(math.max(hold, 0)), exact(level), exact(taken) }
