# Runs in a sandbox, with the terminal's width and height. The pauses give the strips something to show.
tell() { baton send "$@" >/dev/null; }

tmux new-session -d -s shop -x "$1" -y "$2"
for name in lead api web tests migrate docs reviewer; do
	baton spawn --name $name --wait -- baton _agent >/dev/null
done
tell api 'Add the refunds endpoint. [[sleep 5s]] [[run go generate ./...]] [[sleep 1h]]'
tell web 'Build the refunds page. [[sleep 3s]]'
tell docs 'Document refunds. [[sleep 7s]] [[say Should the guide cover partial refunds too?]]'
tell tests 'Cover the checkout. [[sleep 11s]] [[say All 214 tests pass.]]'
sleep 2
tell migrate 'Add the refunds table. [[sleep 7s]] [[run psql -f migrations/042_refunds.sql]]'
sleep 4
tell web 'Now the order history. [[sleep 1h]]'
tell web 'Then fix the dark theme.'
tell lead 'Ship refunds. [[exec baton wait api web --until done]]'
tell reviewer --after api 'Review the endpoint.'
sleep 2
tell api --choose 1
sleep 7

tmux respawn-pane -k -t shop:0 'baton top --history 15s'
sleep 1
tmux send-keys -t shop:0 j
sleep 1
tmux capture-pane -p -e -t shop:0
