package sqlitefile

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

// idleTime is how long a connection outlasts its last query. Opening one may mean reading all of the -wal.
const idleTime = time.Second

// shared is the connection of this process, which goes to one database at a time.
var shared connections

type connections struct {
	sync.Mutex
	// current is nil while there is none.
	current *connection
}

type connection struct {
	db *sql.DB
	// state is the one that it was opened for.
	state state
	// hasMagic says that the file starts as a database does.
	hasMagic bool
}

// connect returns a handle that is right for the database as it is.
func (c *connections) connect(s state) *sql.DB {
	if c.current != nil && c.current.state.equal(s) {
		return c.current.db
	}
	c.close()

	db := sql.OpenDB(connector{name: dataSourceName(s)})
	db.SetMaxOpenConns(1)
	db.SetConnMaxIdleTime(idleTime)
	c.current = &connection{db: db, state: s, hasMagic: hasMagic(s.path)}
	return db
}

func (c *connections) close() {
	if c.current != nil {
		_ = c.current.db.Close() // nothing was written
		c.current = nil
	}
}

// Close frees what the last reading has left open. A later reading opens it again.
func Close() {
	shared.Lock()
	defer shared.Unlock()
	shared.close()
}

func dataSourceName(s state) string {
	options := url.Values{"mode": {"ro"}}
	switch {
	case s.wal == nil:
		options.Set("immutable", "1")
	case s.hasSHM:
		options.Set("readonly_shm", "1")
		options.Set("_pragma", "busy_timeout(2000)")
	default:
		// In this locking mode the index of the -wal is kept in memory. The VFS makes the locks do nothing.
		options.Set("_pragma", "locking_mode(exclusive)")
		options.Set("vfs", locklessVFS())
	}

	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func locklessVFS() string {
	if runtime.GOOS == "windows" {
		return "win32-none"
	}
	return "unix-none"
}

// connector opens connections that never remove the -wal, as the last one to close otherwise may.
type connector struct{ name string }

func (c connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.name)
	if err != nil {
		return nil, err
	}
	if control, ok := conn.(sqlite.FileControl); ok {
		_, _ = control.FileControlPersistWAL("main", 1) // it fails only for a schema that does not exist
	}
	return conn, nil
}
