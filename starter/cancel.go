package main

type cancelCommand struct {
	ID string `arg:"" help:"A crawl's or schedule's ID, from 'starter status'."`
}

func (c *cancelCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	if err := s.store.Crawls.Cancel(s.ctx, c.ID); err != nil {
		return err
	}
	say("%s is cancelled. What it has stored stays.", c.ID)
	return nil
}
