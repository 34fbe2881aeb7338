-- What a user's configuration may call.

return { status = require('jglean.live').status }
